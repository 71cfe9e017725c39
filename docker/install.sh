#!/bin/sh
# The image's install step: install.sh arena|full VENV [OPENENV_VERSION]
# Only the extras `serve` and `code` are installed, so neither target has a solver.
set -eu
target=$1 venv=$2 openenv=${3:-}
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

case $target in
    # These are for OpenEnv's own web page, model-judged rubrics and command line, and for replan's board.
    arena) printf '%s\n' gradio openai huggingface-hub typer numpy ;;
    full) echo gradio ;;
    *) echo "install.sh: the target is arena or full, not $target" >&2; exit 2 ;;
esac >"$scratch/excludes.txt"
case "$target ${SERVE_OPTIONS:-}" in
    full* | *--code*) ;;
    *) echo wasmtime >>"$scratch/excludes.txt" ;;
esac

# The version that is asked for replaces both the pin and the range in pyproject.toml.
pinned=$(sed -n 's/^openenv==\([^ ]*\).*/\1/p' "$source/constraints.txt")
echo "openenv==${openenv:-$pinned}" >"$scratch/overrides.txt"
sed '/^openenv==/d' "$source/constraints.txt" >"$scratch/constraints.txt"

python3 -m venv "$scratch/tools"
"$scratch/tools/bin/pip" install --quiet --no-cache-dir --constraint "$scratch/constraints.txt" uv
python3 -m venv --without-pip "$venv"
"$scratch/tools/bin/uv" pip install --python "$venv" --no-cache --compile-bytecode \
    --constraints "$scratch/constraints.txt" --overrides "$scratch/overrides.txt" \
    --excludes "$scratch/excludes.txt" "${source}[serve,code]"
# Without its runtime, the sandbox's interpreter would be 5 MB for nothing.
if grep -qx wasmtime "$scratch/excludes.txt"; then rm "$venv"/lib/*/site-packages/replan/sandbox/guest.wasm.xz; fi
