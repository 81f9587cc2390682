#!/usr/bin/env bash
# Runs the Python and Go examples against a server of their own, and checks what they print.
# Needs Python 3.10 or newer, Go 1.22 or newer and a build (npm run setup). What it installs goes into .cache.
set -euo pipefail
cd "$(dirname "$0")/.."

venv=.cache/examples-python
if ! cmp -s examples/python/requirements.txt $venv/installed.txt; then
  python3 -m venv --clear $venv
  $venv/bin/pip install --quiet --no-compile --disable-pip-version-check -r examples/python/requirements.txt
  cp examples/python/requirements.txt $venv/installed.txt
fi
export GOCACHE="$PWD/.cache/go-build" GOTOOLCHAIN=local CGO_ENABLED=0

# No setting of the caller's may lead the examples to another server or store.
for name in $(compgen -e | grep -E '^(READBACK_|DATABASE_URL$|KAFKA_|S3_|OTEL_)'); do unset "$name"; done
export no_proxy=127.0.0.1
folder=$(mktemp -d)
export READBACK_DATA="$folder/data"
readback() { node dist/readback.js "$@"; }

node dist/readback.js serve --data "$READBACK_DATA" --port 0 --config examples/python/readback.yaml > "$folder/log" 2>&1 &
server=$!
trap 'kill $server 2> /dev/null && wait $server; rm -rf "$folder"' EXIT
until url=$(grep -so 'listening on http://[0-9.:]*' "$folder/log"); do
  if ! kill -0 $server 2> /dev/null; then cat "$folder/log" >&2 && exit 1; fi
  sleep 0.2
done
export READBACK_URL="${url#listening on }"

readback apply examples/python/controls.yaml
readback apply examples/sdk/controls.yaml
observer=$(readback keys create harness --role observer 2> /dev/null)
agent=$(readback keys create model --role agent 2> /dev/null)

READBACK_KEY=$observer $venv/bin/python examples/python/traced_tools.py
READBACK_KEY=$agent $venv/bin/python examples/python/mcp_agent.py > "$folder/printed"
READBACK_KEY=$observer go -C examples/go run . >> "$folder/printed"
READBACK_KEY=$observer go -C examples/go test -count=1 .

diff - "$folder/printed" << 'EXPECTED'
card_442 supported verified
card_913 contradicted confirmed not_applied
reported: block_card reported success for card_913, but the card stayed active.
order_7 supported confirmed []
order_13 contradicted observed [{tool_error}]
EXPECTED
echo 'The Python and Go examples gave the expected verdicts.'
