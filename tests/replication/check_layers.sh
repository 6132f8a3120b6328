#!/usr/bin/env bash
# Usage: check_layers.sh REPLICATION_FOLDER
# Checks the boundaries of docs/architecture.md that the linker cannot, since they lie inside one library.
set -euo pipefail
cd "$1/src"
status=0

# forbid RULE PATTERN FOLDER...
forbid() {
    local rule=$1 pattern=$2 found=0
    shift 2
    grep -rnE "$pattern" "$@" || found=$?
    # grep exits 1 if nothing matches, and 2 if a folder is missing.
    ((found == 1)) || { echo "Broken: $rule" && status=1; }
}

forbid "the protocol has no clock, file or socket" '#include <(fstream|filesystem|thread|iostream)>|_clock::now' .
forbid "what both halves share knows neither" '#include "(authority|proxy)/' wire values reliable
forbid "the authority does not know the proxy" '#include "proxy/' authority
forbid "the proxy does not know the authority" '#include "authority/' proxy
forbid "capture knows no other stage" '#include "authority/(receive|interest|encode|pack|client_connection)' \
    authority/capture
forbid "encoding content knows only capture" '#include "authority/(receive|interest|pack|client_connection)' \
    --exclude='run_builder.*' authority/encode
forbid "building runs packs nothing" 'BunchWriter|Packer|PacketBuilder' authority/encode
forbid "pack reaches observers only through its outbox" 'observer->' --exclude=outbox.cpp authority/pack
forbid "receive changes pack's queues only through their functions" 'queue\.|BunchWriter|Packer' authority/receive
forbid "interest encodes and packs nothing" 'ContentCache|BunchWriter|Packer' authority/interest
forbid "pack opens no channel and applies no ack" 'open_channel|close_channel|on_acked\(channel|\.advance\(' authority/pack
forbid "only capture writes records" 'const_cast' authority/{receive,interest,encode,pack}
forbid "encode and pack run no game code" 'run_callback|ActorAccess|would_see|\.sees\(' authority/{encode,pack}
forbid "reading knows no later stage" '#include "proxy/(apply|notify|send)/' proxy/read
exit "$status"
