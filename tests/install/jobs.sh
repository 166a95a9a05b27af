# The three jobs, with the Engram under the prefix $1, on the drawn samples in the working directory.
set -euo pipefail
trap 'echo "jobs.sh: line $LINENO failed" >&2' ERR
export PATH="$1/bin:$PATH"
rm -rf out

# Every plugin opens, from this prefix.
engram plugins --format jsonl >plugins.jsonl
[[ $(grep -F "\"file\":\"$1/lib/engram/" plugins.jsonl | grep -c '"error":null') == "$(wc -l <plugins.jsonl)" ]]
test -s "$1/lib/engram/loaders/png.formats"

engram train faces people/train -o faces.engram >/dev/null
engram run faces.engram people/test/cleo/6.png --format jsonl | grep '"label":"cleo"' >/dev/null

engram train reconstruct people/train -o reconstruct.engram >/dev/null
engram run reconstruct.engram damaged/ana.png --mask mask.png -o out --format jsonl | grep 'train/ana/1.png' >/dev/null
test -s out/reconstruction/ana.png

engram train parts parts/train -o parts.engram >/dev/null
engram run parts.engram parts/test/stain -o out --format jsonl | grep '"anomalous":true' >/dev/null

# This one reads the face cascades and the font from share/engram.
engram train photos people/train/{ana,ben} -o photos.engram >/dev/null 2>&1
engram run photos.engram people/train/ana -o out --format jsonl | grep '"nearest":"ana".*"overlay"' >/dev/null

if [[ -d $1/share/engram/models ]]; then
  engram train deep-anomalies parts/train/good/00[01].png -o deep.engram >/dev/null
fi
