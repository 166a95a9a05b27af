# Shell functions that bootstrap, .ci/run and bench/run share. Call them from the project's root.

# Installs whatever is missing of the named lists in packages/.
install_packages() {
  local list package missing=() root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu: assuming that the packages in packages/ are installed." >&2
    return
  fi
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done < <(grep -vE '^(#|$)' "packages/$list.txt")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes the virtual environment $1 hold the requirements file $2.
python_environment() {
  cmp -s "$2" "$1/requirements.txt" && return
  install_packages python &&
    python3 -m venv "$1" &&
    "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2" &&
    cp "$2" "$1/requirements.txt"
}

# One compiler a core, while each has a gigabyte.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable/ { n = int($2 / 1e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}
