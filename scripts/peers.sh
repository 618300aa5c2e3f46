#!/usr/bin/env bash
# Installs the peers, times them and heatsim on the same problems, and writes docs/peers-cpu.md and its chart.
# With --device cuda it does so on a GPU, for docs/peers-cuda.md. --help lists the other options.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2119 # Meson's defaults will do
build
install_packages python3 python3-venv python3-dev
packages=(devito fipy h5py jax matplotlib numba py-pde pyamg scipy tqdm xarray)
if [[ " $* " == *[\ =]cuda* ]]; then
    packages=(cupy-cuda12x h5py 'jax[cuda12]' matplotlib scipy torch tqdm xarray)
fi
[[ -d build/peers ]] || /usr/bin/python3 -m venv build/peers
build/peers/bin/pip install --quiet "${packages[@]}"
HEATSIM_PROGRAM=$PWD/build/heatsim PYTHONPATH=$PWD/scripts exec build/peers/bin/python -m peers "$@"
