#!/bin/sh
# Name each missing system tool, with the command that installs it. Usage: check_system.sh PYTHON [test]
python=$1
missing=
need() { "$@" >/dev/null 2>&1 || missing="$missing $package"; }

package=python3; need command -v "$python"
package=python3-venv; need "$python" -c 'import ensurepip'
if [ "$(uname -sm)" = "Linux x86_64" ]; then
    package=python3-dev
    need "$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
    package=cmake; need command -v cmake
    package=g++; need command -v c++
fi
if [ "$2" = test ]; then
    package=chromium-driver; need command -v chromedriver
    package=xvfb; need command -v Xvfb
    package=xdotool; need command -v xdotool
    package=python3-tk; need "$python" -c 'import tkinter'
    package=python3-cv-bridge; need /usr/bin/python3 -c 'import importlib.util as u; u.find_spec("cv_bridge").name'
    package=python3-sensor-msgs; need /usr/bin/python3 -c 'import importlib.util as u; u.find_spec("sensor_msgs").name'
fi

[ -z "$missing" ] && exit 0
if [ "$(id -u)" = 0 ]; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive exec apt-get install -y -qq $missing
fi
echo "Missing:$missing. Install with: sudo apt-get install$missing" >&2
exit 1
