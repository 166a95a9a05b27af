# ctest runs this in the build folder, as: test.sh ENGRAM SOURCE_FOLDER
set -eux
engram=$1 source=$2
export ENGRAM_PLUGIN_PATH="$PWD"
"$engram" check-plugin my-plugin "$source/example.greys"

"$engram" train "$source/my-plugin.toml" "$source/example.greys" -o test.engram
"$engram" info test.engram | grep 2x3x1
