"""Convert a folder of geodetect 0.2.0, which held its own copy of the rules."""

import re
from pathlib import Path

from geodetect.core.checks import InputError
from geodetect.core.fingerprint import digest

SIGN = b"launch(workflow)"
HASHES = {
    "Snakefile": "38e456895a27f41d",
    "config/README.md": "ceefefcfed96b0f6",
    "environment.yml": "ef8b7963ff80488f",
    "profiles/default/config.yaml": "622d4927502a2a8c",
    "profiles/generic/config.yaml": "d764f16df742835a",
    "profiles/slurm/config.yaml": "d4d8531d9001f6c6",
    "workflow/report/claims.rst": "38a2b376f9ab67d7",
    "workflow/report/figure.rst": "13389359156ee58c",
    "workflow/report/summary.rst": "27dc4e18fb89c2a7",
    "workflow/report/workflow.rst": "4b78bbdef5ce93eb",
    "workflow/rules/claims.smk": "2d365e8edd90e38f",
    "workflow/rules/common.smk": "6838163c3c7c18f4",
    "workflow/rules/figures.smk": "edeffd7c61436b6f",
    "workflow/rules/simulate.smk": "0932148d66be17fa",
    "workflow/rules/tables.smk": "bdc5f0e19c670250",
    "workflow/scripts/claims.py": "675d59c95afa1535",
    "workflow/scripts/figure.py": "877eb599ea2fed7f",
    "workflow/scripts/ruff.toml": "385c9538bd29b6f6",
    "workflow/scripts/simulate.py": "aefb158a3d7cf9f8",
    "workflow/scripts/tables.py": "a5f5f2741e539e34",
}
# Only what 0.2.0 wrote is taken out of a Snakefile.
_EDITS = {
    r"# geodetect's workflow: config .*\n# The rules serve every study.*\n+": "",
    r"from geodetect.sweep.launch import begin, launch\n": "import geodetect as gd\n",
    r"# PLAN is None inside a cluster job.*\n": "",
    r"STORE, PLAN = launch\(workflow\)\n": "include: gd.SNAKEFILE\n",
    r"RESULTS = STORE.results_dir\n": "STORE, PLAN = _STORE, _PLAN\n",
    r'report: "workflow/report/workflow.rst"\n+': "",
    r'include: "workflow/rules/(common|simulate|tables|figures|claims).smk"\n+': "",
    r"rule all:": "rule study:",
    r"( +)final_outputs,": r"\1rules.all.input,",
    r"onstart:\n    begin\(workflow, PLAN\)\n(?!\n* )": "",
    r" +begin\(workflow, PLAN\)\n": "",
    r'onsuccess:\n    print\(f"Tables and figures are in .*\n(?!\n* )': "",
}


def convert(folder: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """The Snakefile and environment.yml that replace the old ones, given a new folder's `files`."""
    for name in HASHES:
        if name.endswith(".smk") and digest(text := _read(folder / name)) != HASHES[name] and text:
            raise InputError(
                f"{folder / name} was edited, so nothing was written: move your own rules from it "
                "to the Snakefile, delete it, and repeat this command"
            )
    converted = {}
    if digest(snakefile := _read(folder / "Snakefile")) != HASHES["Snakefile"]:
        for old, new in _EDITS.items():
            snakefile = re.sub(f"^{old}", new, snakefile, flags=re.MULTILINE)
        converted["Snakefile"] = snakefile.encode()
    # One line of it told where geodetect had come from.
    environment = re.sub(r'- "geodetect.*"', "- -e .", _read(folder / "environment.yml"))
    if digest(environment) == HASHES["environment.yml"]:
        converted["environment.yml"] = files["environment.yml"]
    return converted


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""
