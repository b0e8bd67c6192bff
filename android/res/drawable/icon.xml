<?xml version="1.0" encoding="utf-8"?>
<!-- A figure with two echoes behind it. -->
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="96dp" android:height="96dp" android:viewportWidth="96" android:viewportHeight="96">
    <path android:fillColor="#141a2e" android:pathData="M0,0h96v96h-96z" />
    <path android:strokeColor="#2c5873" android:strokeWidth="6" android:strokeLineCap="round"
        android:pathData="M30,19a3,3 0,1 0,0.1,0M16,48L30,36L44,28M30,36L29,56L20,78M29,56L40,78" />
    <path android:strokeColor="#4fb3d9" android:strokeWidth="6" android:strokeLineCap="round"
        android:pathData="M47,19a3,3 0,1 0,0.1,0M33,48L47,36L61,28M47,36L46,56L37,78M46,56L57,78" />
    <path android:strokeColor="#ffd9a0" android:strokeWidth="6" android:strokeLineCap="round"
        android:pathData="M64,19a3,3 0,1 0,0.1,0M50,48L64,36L78,28M64,36L63,56L54,78M63,56L74,78" />
</vector>
