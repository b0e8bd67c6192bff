# shellcheck shell=bash
# Sourced by the scripts that talk to a headset, which set `root` to the repository first.
# shellcheck source=tests/packages.sh
. "${root:?}/tests/packages.sh"
# shellcheck source=tests/cross.sh
. "$root/tests/cross.sh"

# A game's APK has an id of its own.
package=${ECHOFORM_PACKAGE:-$(sed -n 's/^ *package="\(.*\)"$/\1/p' "$root/android/AndroidManifest.xml")}
# shellcheck disable=SC2034 # For the scripts that source this.
headset_home=/sdcard/Android/data/$package/files

# Makes sure that adb is installed and that one headset answers it.
need_headset() {
    local state
    PATH=$PATH:$sdk/platform-tools
    command -v adb >/dev/null || need_packages adb
    state=$(adb get-state 2>&1) && return
    case $state in
        *unauthorized*) fail "the headset does not trust this computer yet. Put it on and allow USB debugging." ;;
        *"more than one"*) fail "more than one device is connected. Set ANDROID_SERIAL to one from 'adb devices'." ;;
        *permissions*) fail "this user may not open the headset's USB device. Install android-sdk-platform-tools-common, and join plugdev." ;;
        *) fail "no headset answers. Turn on its developer mode and connect it with a USB data cable. (adb says: $state)" ;;
    esac
}
