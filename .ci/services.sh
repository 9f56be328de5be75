# Sourced by `run`: what the tests need besides Python. Whatever is missing is installed, most of it into .tools/.
tools=$PWD/.tools
postgresql_home=

install_debian_packages() {
  local packages=(chromium curl fonts-noto-cjk git systemd)
  if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade "${packages[@]}" >/dev/null
  fi
}

# Some tests read the models from the cache, and the checks that run side by side would each download them.
fetch_models() {
  local model
  for model in english multilingual; do
    echo "search: {model: $model}" >"$scratch/$model.yaml"
    "$venv/bin/gateway" index --config "$scratch/$model.yaml" --workspace workspace_sample --state "$scratch/state"
  done
}

# from_conda_forge FOLDER PACKAGE...: the mark is written last, so an install that was cut short is made again.
from_conda_forge() {
  if [[ ! -f $1/.complete ]]; then
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}"
    touch "$1/.complete"
  fi
}

install_llama() {
  from_conda_forge "$tools/llama" 'llama.cpp=*=cpu*'
  if [[ ! -f $tools/small.gguf ]]; then
    python3 -m venv --clear "$tools/converter"
    "$tools/converter/bin/python" -m pip install --quiet --no-compile gguf safetensors numpy ml_dtypes huggingface_hub
    "$tools/converter/bin/python" ../shared/tools/small_model.py "$tools/small.part"
    mv "$tools/small.part" "$tools/small.gguf"
  fi
  # The server alone goes on PATH: its folder also holds an openssl, a clear and more.
  mkdir -p "$tools/bin"
  ln -sf "$tools/llama/bin/llama-server" "$tools/bin/"
  export GATEWAY_TEST_GGUF=$tools/small.gguf
}

# It is installed anew for each run, so that a release of nanobot that the gateway cannot follow fails the tests.
install_nanobot() {
  python3 -m venv --clear "$tools/nanobot"
  "$tools/nanobot/bin/python" -m pip install --quiet --no-compile nanobot-ai
  mkdir -p "$tools/bin"
  ln -sf "$tools/nanobot/bin/nanobot" "$tools/bin/"
  "$tools/nanobot/bin/python" -m pip list 2>/dev/null | grep '^nanobot-ai '
}

# PostgreSQL refuses to run as root, no other user may be able to read the checkout, and an install cannot be moved.
# So it alone is installed under /tmp, for this run.
start_postgresql() {
  local port
  postgresql_home=$(mktemp -d /tmp/gateway-postgresql.XXXXXX)
  chown nobody "$postgresql_home"
  from_conda_forge "$postgresql_home/server" postgresql pgvector
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  postgresql initdb --username postgres --auth trust --encoding UTF8 --no-locale --no-sync >/dev/null
  postgresql pg_ctl start --silent --wait --log log \
    --options "-h 127.0.0.1 -p $port -k $postgresql_home -c fsync=off -c max_connections=300" ||
    { cat "$postgresql_home/log"; return 1; }
  export GATEWAY_TEST_POSTGRESQL=postgresql://postgres@127.0.0.1:$port/postgres
}

postgresql() {
  (cd "$postgresql_home" && PGDATA=$PWD/data runuser -u nobody -- "$PWD/server/bin/$1" "${@:2}")
}

stop_services() {
  if [[ $postgresql_home ]]; then
    postgresql pg_ctl stop --silent --mode immediate || true # it may never have started
    rm -rf "$postgresql_home"
  fi
}
