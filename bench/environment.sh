#!/bin/sh
# Usage: environment.sh FOLDER REQUIREMENTS
# Makes a Python environment with those packages, unless FOLDER already has them.
set -eu
folder=$1 requirements=$2

cmp -s "$requirements" "$folder/requirements.txt" && exit

if [ ! -x "$folder/bin/python" ]; then
	# scib-metrics needs Python 3.12.
	if "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
		"${PYTHON:-python3}" -m venv "$folder"
	elif command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$folder" --channel conda-forge python=3.12 pip
	else
		echo "Python 3.12 or later is needed: name it in PYTHON, or install micromamba." >&2
		exit 1
	fi
fi

"$folder/bin/python" -m pip install --quiet --root-user-action ignore uv
"$folder/bin/uv" pip install --quiet --python "$folder/bin/python" --requirement "$requirements"
cp "$requirements" "$folder/requirements.txt"
