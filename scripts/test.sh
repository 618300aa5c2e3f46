#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test.
#
#     scripts/test.sh [--quick] [MESON_OPTION]...
#
# --quick runs only the quick tier, which touches every part. A Meson option is, for example, -Dcuda=disabled.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

meson_options=() meson_tier=() pytest_tier=()
for argument; do
    if [[ $argument == --quick ]]; then
        meson_tier=(--no-suite slow)
        pytest_tier=(-m "quick and not slow")
    else
        meson_options+=("$argument")
    fi
done

# Meson uses ccache wherever it is installed.
install_packages "${BUILD_PACKAGES[@]}" ccache libcmocka-dev ffmpeg locales man-db ngspice xvfb tesseract-ocr tesseract-ocr-eng
install_python
build -Dtests=true "${meson_options[@]}"

run_pytest() {
    HEATSIM_BUILD=build .venv/bin/pytest --quiet "${pytest_tier[@]}" "$@"
}

workers=$(($(nproc) < 4 ? $(nproc) + 1 : 4)) # the window's tests spend much of their time waiting
status=0
export OMP_WAIT_POLICY=passive # tests run side by side
unset PYTHONDONTWRITEBYTECODE  # or every Python process would spend seconds on compiling its libraries again
rm -f build/meson-logs/testlog.json build/pytest.xml build/pytest-mpi.xml
meson test -C build --no-rebuild --print-errorlogs "${meson_tier[@]}" || status=1
run_pytest --ignore tests/mpi --numprocesses "$workers" --dist worksteal --junit-xml build/pytest.xml || status=1
# Ranks poll while they wait for each other, so they are many times slower when other tests compete for the cores.
run_pytest tests/mpi --junit-xml build/pytest-mpi.xml || status=1
.venv/bin/python scripts/count_tests.py build/meson-logs/testlog.json build/pytest.xml build/pytest-mpi.xml || status=1
exit "$status"
