"""CSV whose text no spreadsheet will run as a formula."""

import re

# Text that already starts with apostrophes gets one more, so that `unguarded` can always undo `guarded`.
_FORMULA = r"'*([ \t\r\n]*[=+\-@]|[\t\r\n])"


def guarded(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if re.match(f"'{_FORMULA}", cell) else cell


def guarded_sql(column: str) -> str:
    """`guarded` for DuckDB. Risky characters all sort before the letters, which spares most cells the pattern."""
    pattern = _FORMULA.replace("'", "''")
    risky = f"{column} < 'A' AND regexp_matches({column}, '^{pattern}')"
    return f"CASE WHEN {risky} THEN '''' || {column} ELSE {column} END"
