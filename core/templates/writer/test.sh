# ctest runs this in the build folder, as: test.sh ENGRAM SOURCE_FOLDER
set -eux
engram=$1 source=$2
export ENGRAM_PLUGIN_PATH="$PWD"
"$engram" check-plugin my-plugin --pipeline "$source/my-plugin.toml"

echo "P2 2 1 255 51 255" >pair.pgm
"$engram" train "$source/my-plugin.toml" pair.pgm -o test.engram
"$engram" run test.engram pair.pgm -o written
grep -x '0.2 1' written/my-plugin/pair.txt
