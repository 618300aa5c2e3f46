#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments are Meson options, such as -Dcuda=disabled.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${BUILD_PACKAGES[@]}" libcmocka-dev ffmpeg locales man-db xvfb tesseract-ocr tesseract-ocr-eng
install_python
build -Dtests=true "$@"

status=0
export OMP_WAIT_POLICY=passive # tests run side by side
rm -f build/meson-logs/testlog.json build/pytest.xml
meson test -C build --no-rebuild --print-errorlogs || status=1
HEATSIM_BUILD=build .venv/bin/pytest --quiet --numprocesses auto --maxprocesses 4 --junit-xml build/pytest.xml || status=1
.venv/bin/python scripts/count_tests.py build/meson-logs/testlog.json build/pytest.xml || status=1
exit "$status"
