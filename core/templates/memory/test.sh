# ctest runs this in the build folder, as: test.sh ENGRAM SOURCE_FOLDER
set -eux
engram=$1 source=$2
export ENGRAM_PLUGIN_PATH="$PWD"
"$engram" check-plugin my-plugin --pipeline "$source/my-plugin.toml"

# Black is 0.4 from the mean of 0.2 and 0.6.
echo "P2 1 1 255 51" >dark.pgm
echo "P2 1 1 255 153" >light.pgm
echo "P2 1 1 255 0" >black.pgm
"$engram" train "$source/my-plugin.toml" dark.pgm light.pgm -o test.engram
"$engram" run test.engram black.pgm | grep ' 0.4 *yes'
