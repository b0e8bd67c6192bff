"""Imports FBX files with Blender's own importer, and writes what it made of each to NAME.json in the working folder.

    blender --background --factory-startup --python-exit-code 1 --python blender_fbx.py -- FILE...
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found, unused-ignore]


def y_up(point: Any) -> list[float]:
    return [point.x, point.z, -point.y]


def things(kind: str) -> list[Any]:
    return [thing for thing in bpy.context.scene.objects if thing.type == kind]


def joints() -> dict[str, list[float]]:
    return {bone.name: y_up(rig.matrix_world @ bone.head) for rig in things("ARMATURE") for bone in rig.pose.bones}


def mesh(thing: Any) -> dict[str, Any]:
    """Its surface as it is posed now."""
    posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    keys = thing.data.shape_keys.key_blocks[1:] if thing.data.shape_keys else []
    used = {vertex for polygon in posed.data.polygons for vertex in polygon.vertices}
    return {
        "triangles": sum(len(polygon.vertices) - 2 for polygon in thing.data.polygons),
        "shapes": [key.name for key in keys],
        "vertices": [y_up(posed.matrix_world @ posed.data.vertices[vertex].co) for vertex in sorted(used)],
    }


def read(file: Path) -> dict[str, Any]:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(file), anim_offset=0, use_image_search=False)
    scene = bpy.context.scene
    actions = [rig.animation_data.action for rig in things("ARMATURE") if rig.animation_data]
    first, last = (round(frame) for frame in actions[0].frame_range) if actions else (0, 0)
    frames = []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        frames.append(joints())
    meshes = {thing.name: mesh(thing) for thing in things("MESH")}
    return {"fps": scene.render.fps / scene.render.fps_base, "frames": frames, "meshes": meshes}


def main() -> None:
    first = sys.argv.index("--") + 1
    for file in map(Path, sys.argv[first:]):
        Path(f"{file.name}.json").write_text(json.dumps(read(file)))


main()
