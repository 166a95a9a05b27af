# Builds the templates and the samples against the Engram under the prefix $1, and runs them on the drawn samples.
set -euo pipefail
trap 'echo "sdk.sh: line $LINENO failed" >&2' ERR
samples=$1/share/doc/engram/samples

# With nothing to say where Engram is. Unoptimised, to compile quickly.
for kind in loader transform memory writer; do
  "$1/bin/engram" new-plugin "my-$kind" --kind "$kind" >/dev/null
  CXXFLAGS="-Wall -Wextra -Werror" cmake -S "my-$kind" -B "my-$kind/build" -DCMAKE_BUILD_TYPE=None >/dev/null
  cmake --build "my-$kind/build" -- --quiet
  test -f "my-$kind/build/my-$kind.so"
  ctest --test-dir "my-$kind/build" --no-tests=error --output-on-failure >ctest.log || { cat ctest.log; false; }
done

# Another compiler and a wider instruction set than the host's, under which Eigen aligns its memory differently.
export PATH="$1/bin:$PATH"
CXX=clang++ CXXFLAGS=-march=native cmake -S "$samples/perceptron" -B perceptron >/dev/null
cmake --build perceptron -- --quiet
export ENGRAM_PLUGIN_PATH=$PWD/perceptron
engram check-plugin perceptron --format csv >checks.csv
[[ $(grep -c ,passed, checks.csv) == $(($(wc -l <checks.csv) - 1)) ]]
engram train "$samples/perceptron/perceptron.toml" letters/train -o letters.engram >/dev/null
engram evaluate letters.engram letters/test --format jsonl | grep -E '"accuracy":(1|0\.9)' >/dev/null

cmake -S "$samples/library" -B library >/dev/null
cmake --build library -- --quiet
library/name-faces people/train library.engram people/test/cleo/6.png | grep ' cleo ' >/dev/null
engram run library.engram people/test/ben/7.png --format jsonl | grep '"label":"ben"' >/dev/null
