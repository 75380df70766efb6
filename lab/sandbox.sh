# shellcheck shell=bash
# What the run-HOST.sh scripts share: a host starts with an empty environment, a private home and only loopback.
#
# In SANDBOX, where anything that is missing is created:
#   home/, project/, tmp/   the home, the working directory and the temporary folder
#   run/environment         optional NAME=value pairs, each ending in NUL, which replace the defaults
#   run/model.json          the model's script
#   run/requests.jsonl      what the model was sent in the last run
#
# RUN_DIR names another working directory, RUN_TIMEOUT another limit than 180 seconds.

LAB=${HOOKWRIGHT_LAB:-$HOME/.cache/hookwright-lab}
PORT=18080 # Always free: the network namespace is new.
# shellcheck disable=SC2034 # for the scripts that source this
MODEL_URL=http://127.0.0.1:$PORT

# open_sandbox FOLDER: sets SANDBOX and the default ENVIRONMENT.
open_sandbox() {
  mkdir -p "${1:?usage: $0 SANDBOX [ARG...]}"/{home,project,run,tmp}
  SANDBOX=$(realpath "$1")
  ENVIRONMENT=("PATH=$LAB/bin:/usr/bin:/bin" "HOME=$SANDBOX/home" "TMPDIR=$SANDBOX/tmp" LANG=C.UTF-8 TERM=xterm-256color)
}

# start_host PROGRAM [ARG...]
start_host() {
  local run=$SANDBOX/run user=()
  if [[ ! -x $1 ]]; then
    echo "$1 is missing: run \`cargo xtask lab\`" >&2
    exit 69
  fi
  [[ ! -f $run/environment ]] || mapfile -d '' -O "${#ENVIRONMENT[@]}" ENVIRONMENT <"$run/environment"
  [[ -f $run/model.json ]] || echo '[]' >"$run/model.json"
  : >"$run/requests.jsonl"
  ((EUID == 0)) || user=(--map-root-user)
  cd "${RUN_DIR:-$SANDBOX/project}" || exit
  PATH=/usr/sbin:/usr/bin:/sbin:/bin exec unshare --net "${user[@]}" sh -c 'ip link set lo up && exec "$@"' sh \
    python3 -B "$SOURCE/mock_model" --port $PORT --script "$run/model.json" --log "$run/requests.jsonl" -- \
    timeout --foreground -k 5 "${RUN_TIMEOUT:-180}" env -i "${ENVIRONMENT[@]}" "$@"
}
