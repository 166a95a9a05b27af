# ctest runs this in the build folder, as: test.sh ENGRAM SOURCE_FOLDER
set -eux
engram=$1 source=$2
export ENGRAM_PLUGIN_PATH="$PWD"
"$engram" check-plugin my-plugin --pipeline "$source/my-plugin.toml"

# A stored image is still named after the transform.
echo "P2 2 1 100 100 4" >left.pgm
echo "P2 2 1 100 4 100" >right.pgm
"$engram" train "$source/my-plugin.toml" left.pgm right.pgm --labels filename -o test.engram
"$engram" run test.engram left.pgm --format jsonl | grep '"nearest":"left"'
