"""Imports a GLB with the add-on that we ship, and writes what Blender then has to FILE.json.

    blender --background --factory-startup --python-exit-code 1 --python blender_props.py -- FILE OBJECT
"""

import json
import runpy
import sys
from pathlib import Path

import bpy  # type: ignore[import-not-found]
import numpy  # type: ignore[import-not-found, unused-ignore]


def main() -> None:
    # Debian 12's Blender is older than its NumPy.
    vars(numpy).setdefault("bool", bool)
    file, name = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_homefile(use_empty=True)
    runpy.run_path(str(Path(__file__).parents[2] / "assets/blender/echoform_import.py"))["register"]()
    bpy.ops.import_scene.echoform_take(filepath=file)
    scene, prop = bpy.context.scene, bpy.data.objects[name]
    places = []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        # Two points show its turn as well as its place. Blender has Z up where the file has Y.
        points = [prop.matrix_world @ type(prop.location)(point) for point in ((0, 0, 0), (0, 0, 0.4))]
        places.append([[point.x, point.z, -point.y] for point in points] if prop.scale.x > 0.5 else None)
    found = {
        "fps": scene.render.fps,
        "markers": [[marker.name, marker.frame] for marker in scene.timeline_markers],
        "pose_markers": sum(len(action.pose_markers) for action in bpy.data.actions),
        "has_mesh": any(child.type == "MESH" for child in prop.children),
        "places": places,
    }
    Path(f"{file}.json").write_text(json.dumps(found))


main()
