# Sourced by ./run, tests/run and .ci/run, from the project's root.
# shellcheck shell=bash

say() { echo "inkvis: $*" >&2; }

listed() { sed 's/#.*//' "$@" | tr -s '[:space:]' '\n' | grep .; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "sudo was not found. As root, run: $*"
    return 1
  fi
}

# Whether the active conda environment is that of environment.yml, which holds all that the build needs.
in_own_environment() { [[ ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/c++ && -d $CONDA_PREFIX/include/CLI ]]; }

# Ends the script if this distribution's CMake is too old, since then so are several of its libraries.
require_recent_distribution() {
  local least=3.25 version
  version=$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }') || true
  [[ $version ]] && dpkg --compare-versions "$version" ge "$least" && return
  version=$(LC_ALL=C apt-cache policy cmake 2>/dev/null | awk '$1 == "Candidate:" && $2 ~ /^[0-9]/ { print $2 }')
  [[ -z $version ]] || dpkg --compare-versions "$version" ge "$least" && return
  say "this distribution is too old: it has CMake ${version%%-*}, and inkvis needs $least, as in Debian 12 or Ubuntu 24.04.
Nothing was installed. conda brings all that the build needs, without root:
  conda env create -f environment.yml && conda activate inkvis && ./run"
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() package
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed; docs/installing.md lists what the build needs"
    return
  fi
  require_recent_distribution
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  as_root apt-get update -qq >&2
  require_recent_distribution # A new system knows no versions before that.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_listed() {
  local packages
  in_own_environment && return
  mapfile -t packages < <(listed "$@" | sort -u)
  install_packages "${packages[@]}"
}

nvcc_path() {
  local candidate
  for candidate in "${CUDACXX:-}" "$(command -v nvcc)" "${CUDA_PATH:-/usr/local/cuda}/bin/nvcc" /opt/cuda/bin/nvcc; do
    [[ -x $candidate && $("$candidate" --version) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)) && echo "$candidate" && return
  done
  return 1
}

# 0x10de is NVIDIA's PCI vendor number; under WSL the card shows only through nvidia-smi.
has_nvidia_card() { grep -qsx 0x10de /sys/bus/pci/devices/*/vendor || nvidia-smi -L >/dev/null 2>&1; }

under_wsl() { [[ -e /dev/dxg || ${WSL_DISTRO_NAME:-} ]]; }

advise_on_cuda() {
  [[ ${INKVIS_CUDA:-} == OFF ]] || nvcc_path >/dev/null && return
  has_nvidia_card || return 0
  say "this machine has an NVIDIA card but no nvcc 12 or later, so the build is CPU-only. To use the card:"
  if under_wsl; then
    echo "  - Install the WSL-Ubuntu CUDA toolkit from https://developer.nvidia.com/cuda-downloads"
    echo "    It uses Windows' driver. Do not install a Linux driver within WSL."
  else
    nvidia-smi -L >/dev/null 2>&1 ||
      echo "  - Install NVIDIA's driver (Ubuntu: sudo ubuntu-drivers install; Debian: the nvidia-driver package), and reboot."
    echo "  - Install the CUDA toolkit from https://developer.nvidia.com/cuda-downloads"
  fi >&2
  echo "  - Run this command again." >&2
}

# configure PRESET FOLDER: starts afresh only when the preset, a compiler or INKVIS_CUDA has changed.
configure() {
  local wanted launcher options=()
  wanted="$1 $(command -v c++ || true) $(nvcc_path || true) ${CUDAHOSTCXX:-} ${INKVIS_CUDA:-}"
  [[ -f $2/build.ninja && $(cat "$2/configured-as" 2>/dev/null) == "$wanted" ]] && return
  # CMake looks beside everything on PATH, and another environment's libraries do not mix with the system's.
  [[ ${CONDA_PREFIX:-} ]] && ! in_own_environment && options+=("-DCMAKE_IGNORE_PREFIX_PATH=$CONDA_PREFIX")
  [[ ${INKVIS_CUDA:-} ]] && options+=("-DINKVIS_CUDA=$INKVIS_CUDA")
  launcher=$(command -v ccache || true)
  CUDACXX=$(nvcc_path || true) CMAKE_CXX_COMPILER_LAUNCHER=$launcher CMAKE_CUDA_COMPILER_LAUNCHER=$launcher \
    cmake --preset "$1" --fresh --log-level=NOTICE "${options[@]}" >&2
  echo "$wanted" >"$2/configured-as"
}

# The first three let a compiler cache serve other checkouts too, and pip, which sets a locale. Without the last, it
# preprocesses each new file twice.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=locale CCACHE_DEPEND=1
