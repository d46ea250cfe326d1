"""The results of `castlist identify`."""

from castlist.formats.views import Row, Views

_ACCURACY = """
SELECT classifier, count(*) AS n_runs, avg(top1) AS top1, min(top1) AS lowest, max(top1) AS highest,
       avg(top5) AS top5, avg(train_top1) AS train_top1
FROM identification GROUP BY classifier ORDER BY avg(top1) DESC, classifier
"""


def identification(views: Views) -> list[Row]:
    """Each classifier's accuracy over its runs, best first."""
    return list(views.rows(_ACCURACY)) if "identification" in views.tables else []
