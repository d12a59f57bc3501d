#!/usr/bin/env bash
# Run the tests that lean hardest on libraries, in an environment of its own under build/:
#   lowest  the oldest Python and the lowest versions that pyproject.toml allows
#   newest  the newest Python and the newest versions
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build/$1
mkdir -p build

case $1 in
lowest)
  python=3.11 package=. # the executors need newer libraries
  sed -nE '/^dependencies =/,/^]/p' pyproject.toml |
    grep -oE '[a-z][a-z0-9-]*(\[[a-z]+\])?>=[0-9.]+' | sed -E 's/(\[.*\])?>=/==/' >"$prefix.txt"
  ;;
newest)
  python=3.15 package='.[cluster]'
  : >"$prefix.txt"
  ;;
esac

# Debian has one Python. rattler, the conda project's library, installs any from conda-forge.
[ -x "$prefix/bin/pip" ] || python - "$prefix" "$python" <<'PYTHON'
import asyncio, sys, rattler

async def install(prefix, version):
    machine = rattler.VirtualPackage.detect()
    wanted = [f"python={version}", "pip"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)

asyncio.run(install(*sys.argv[1:]))
PYTHON

export PATH=$prefix/bin:$PATH
pip install --quiet --no-input --upgrade --upgrade-strategy eager --constraint "$prefix.txt" \
  --editable "$package" pytest hypothesis networkx openpyxl
pip list --format freeze | grep -iE '^(numba|numpy|pandas|scipy|snakemake)==' | xargs echo "$(python -V):"
exec pytest -q --disable-warnings -p no:cacheprovider "${@:2}" $(grep -v '^#' tests/other_versions.txt)
