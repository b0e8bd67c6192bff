"""Imports BVH and GLB files with Blender's own importers, and writes each frame's joints to FILE.json.

    blender --background --factory-startup --python-exit-code 1 --python blender_joints.py -- FPS FILE...
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
import numpy  # type: ignore[import-not-found, unused-ignore]


def mend_debian_12() -> None:
    """Its Blender 3.4 is older than its Python and NumPy, and both importers stop on any file at all."""
    if bpy.app.version >= (3, 5):
        return
    import io_anim_bvh.import_bvh  # type: ignore[import-not-found]

    vars(numpy).setdefault("bool", bool)
    io_anim_bvh.import_bvh.open = lambda path, _removed_mode: io.StringIO(Path(path).read_text())


def joints(armature: Any) -> dict[str, list[float]]:
    """Each bone's head in the file's axes, which have Y up where Blender's have Z."""
    heads = {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
    return {name: [head.x, head.z, -head.y] for name, head in heads.items()}


def play(file: Path, fps: int) -> list[dict[str, list[float]]]:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    if file.suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=str(file))
    else:
        bpy.ops.import_scene.gltf(filepath=str(file))
    armature = next(thing for thing in scene.objects if thing.type == "ARMATURE")
    first, last = (round(frame) for frame in armature.animation_data.action.frame_range)
    frames = []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        frames.append(joints(armature))
    return frames


def main() -> None:
    mend_debian_12()
    fps, *files = sys.argv[sys.argv.index("--") + 1 :]
    for file in files:
        Path(f"{file}.json").write_text(json.dumps(play(Path(file), int(fps))))


main()
