<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="org.echoform.app"
    android:installLocation="auto">

    <uses-sdk android:minSdkVersion="29" android:targetSdkVersion="32" />

    <uses-feature android:name="android.hardware.vr.headtracking" android:required="true" android:version="1" />
    <!-- Vulkan 1.1 -->
    <uses-feature android:name="android.hardware.vulkan.version" android:required="true" android:version="0x401000" />

    <!-- Neither is required: without them the body is estimated from the head and controllers. -->
    <uses-feature android:name="com.oculus.software.body_tracking" android:required="false" />
    <uses-feature android:name="oculus.software.handtracking" android:required="false" />
    <uses-permission android:name="com.oculus.permission.BODY_TRACKING" />
    <uses-permission android:name="com.oculus.permission.HAND_TRACKING" />

    <!-- Asked for only when the player turns on the face, the microphone or the gaze. -->
    <uses-feature android:name="oculus.software.face_tracking" android:required="false" />
    <uses-feature android:name="oculus.software.eye_tracking" android:required="false" />
    <uses-feature android:name="android.hardware.microphone" android:required="false" />
    <uses-permission android:name="com.oculus.permission.FACE_TRACKING" />
    <uses-permission android:name="com.oculus.permission.EYE_TRACKING" />
    <uses-permission android:name="android.permission.RECORD_AUDIO" />

    <uses-feature android:name="com.oculus.feature.PASSTHROUGH" android:required="false" />

    <!-- Android allows no socket without this. None is opened unless the player streams over VMC. -->
    <uses-permission android:name="android.permission.INTERNET" />

    <!-- What Khronos's loader needs to find the headset's runtime. -->
    <uses-permission android:name="org.khronos.openxr.permission.OPENXR" />
    <uses-permission android:name="org.khronos.openxr.permission.OPENXR_SYSTEM" />
    <queries>
        <provider android:authorities="org.khronos.openxr.runtime_broker;org.khronos.openxr.system_runtime_broker" />
        <intent>
            <action android:name="org.khronos.openxr.OpenXRRuntimeService" />
        </intent>
        <intent>
            <action android:name="org.khronos.openxr.OpenXRApiLayerService" />
        </intent>
    </queries>

    <application
        android:label="Echoform"
        android:icon="@drawable/icon"
        android:allowBackup="false"
        android:extractNativeLibs="true"
        android:hasCode="false">
        <meta-data android:name="com.oculus.supportedDevices" android:value="quest2|questpro|quest3|quest3s" />
        <!-- From Android 12 on, an app can open a maker's library, such as Meta's runtime, only if it names it. -->
        <uses-native-library android:name="libopenxr_forwardloader.oculus.so" android:required="false" />

        <!-- Any change of configuration that is not listed would restart the activity, and end a recording. -->
        <activity
            android:name="android.app.NativeActivity"
            android:exported="true"
            android:launchMode="singleTask"
            android:resizeableActivity="false"
            android:screenOrientation="landscape"
            android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen"
            android:configChanges="colorMode|density|fontScale|keyboard|keyboardHidden|layoutDirection|locale|mcc|mnc|navigation|orientation|screenLayout|screenSize|smallestScreenSize|touchscreen|uiMode">
            <meta-data android:name="android.app.lib_name" android:value="echoform_android" />
            <meta-data android:name="com.oculus.vr.focusaware" android:value="true" />
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
                <category android:name="com.oculus.intent.category.VR" />
                <category android:name="org.khronos.openxr.intent.category.IMMERSIVE_HMD" />
            </intent-filter>
        </activity>
    </application>
</manifest>
