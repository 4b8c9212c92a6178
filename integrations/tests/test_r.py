import os
import subprocess
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "r"


def test_the_r_package_installs_and_passes_its_tests(tmp_path):
    subprocess.run(["R", "CMD", "INSTALL", f"--library={tmp_path}", PACKAGE], check=True)
    environment = os.environ | {"R_LIBS": str(tmp_path)}
    subprocess.run(["Rscript", PACKAGE / "tests" / "biogauge.R"], cwd=tmp_path, env=environment, check=True)
