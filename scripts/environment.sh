# Sourced by `run` and `test`. Sets $root and $venv, and gives `install_project`.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

find_python() {
  local name
  for name in ${PYTHON:+"$PYTHON"} python3 python3.{14,13,12,11} python; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  echo "This needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
  return 1
}

# install_project [EXTRA]: does nothing while the checkout's place and pyproject.toml are as at the last install.
install_project() {
  local stamp=$venv/.installed${1:+-$1} wanted python
  wanted=$(echo "$root" && cat "$root/pyproject.toml")
  if [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$wanted" ]]; then
    return
  fi
  echo "Installing into $venv ..." >&2
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python)
    "$python" -m venv "$venv" >&2
  fi
  # Standard input and output belong to the command: `gateway mcp` speaks its protocol on them.
  (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}") </dev/null >&2
  echo "$wanted" | tee "$stamp" >"$venv/.installed"
}
