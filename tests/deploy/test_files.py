import re
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"
KUBERNETES = "1.33"


def pods_and_others():
    """The operator's own schema is not in the validator, so the FlinkDeployment's pod stands for it."""
    flink, *others = yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
    return [flink["spec"]["taskManager"]["podTemplate"], *others]


def test_the_kubernetes_objects_are_valid():
    for document in pods_and_others():
        kubernetes_validate.validate(document, KUBERNETES, strict=True)


def test_the_validator_sees_a_misspelt_field():
    pod = pods_and_others()[0]
    pod["spec"]["containers"][1]["arg"] = ["--worker_pool"]
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(pod, KUBERNETES, strict=True)


@pytest.mark.parametrize("name", ["compose.yaml", "kubernetes.yaml"])
def test_the_images_have_the_versions_that_are_tested(name):
    pom, text = (DEPLOY / "flink/pom.xml").read_text(), (DEPLOY / name).read_text()
    flink, beam = re.search(r"beam-runners-flink-([\d.]+)</artifactId>\s*<version>([\d.]+)", pom).groups()

    assert f"image: flink:{flink}-" in text and f"image: apache/beam_flink{flink}_job_server:{beam}" in text
    assert re.findall(r"flinkVersion: v(\w+)", text) in ([], [flink.replace(".", "_")])


def test_the_worker_image_copies_every_folder_that_is_installed():
    copied = re.findall(r"^COPY (\w+) \1$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    assert set(copied) == {path.parent.name for path in DEPLOY.parent.glob("*/__init__.py")}
