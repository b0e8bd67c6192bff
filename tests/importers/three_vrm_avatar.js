// What pixiv's three-vrm makes of an avatar's face, constraints and springs, at 60 steps a second:
//   node three_vrm_avatar.js AVATAR PERFORMANCE.json [--time]
// It prints each frame as JSON or, with --time, the microseconds that a step of the springs takes.
import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @typedef {import("three").Object3D} Object3D */
/** @typedef {{translation: number[], rotation: number[]}} Local */
/** @typedef {{locals: Record<string, Local>, expressions?: Record<string, number>, gaze?: number[]}} Frame */

const STEP_S = 1 / 60;
/** Hair hangs for this many steps before the first frame, as it does in a bake. */
const SETTLING_STEPS = 120;

const [avatarFile, performanceFile, flag] = process.argv.slice(2);
/** @type {Frame[]} */
const frames = JSON.parse(readFileSync(performanceFile, "utf8"));
const loader = new GLTFLoader().register((parser) => {
  // Node decodes no pictures, and a blank texture has a transform all the same.
  parser.loadTextureImage = async () => new Texture();
  return new VRMLoaderPlugin(parser);
});
const { parser, userData } = await loader.parseAsync(new Uint8Array(readFileSync(avatarFile)).buffer, "");
/** @type {import("@pixiv/three-vrm").VRM} */
const vrm = userData.vrm;
/** @type {Object3D[]} */
const objects = await parser.getDependencies("node");
/** @type {Map<string, Object3D>} */
const nodes = new Map(objects.map((object, index) => [parser.json.nodes[index].name, object]));

/** @param {Frame} frame */
function pose({ locals, expressions = {}, gaze = [0, 0] }) {
  for (const [name, { translation, rotation }] of Object.entries(locals)) {
    nodes.get(name)?.position.fromArray(translation);
    nodes.get(name)?.quaternion.fromArray(rotation);
  }
  vrm.expressionManager?.resetValues();
  Object.entries(expressions).forEach(([name, weight]) => vrm.expressionManager?.setValue(name, weight));
  if (vrm.lookAt) [vrm.lookAt.yaw, vrm.lookAt.pitch] = gaze;
  vrm.lookAt?.update(STEP_S);
  vrm.expressionManager?.update();
  vrm.nodeConstraintManager?.update();
  vrm.scene.updateMatrixWorld(true);
}

/**
 * The meshes that a node's primitives became.
 * @param {Object3D} node
 * @returns {any[]}
 */
function meshesOf(node) {
  return [node, ...node.children.filter((child) => !objects.includes(child))].filter((object) => "isMesh" in object);
}

function shown() {
  vrm.scene.updateMatrixWorld(true);
  const each = [...nodes].map(([name, node]) => {
    const weights = [...(meshesOf(node)[0]?.morphTargetInfluences ?? [])];
    return [name, { position: node.getWorldPosition(new Vector3()).toArray(), rotation: node.quaternion.toArray(), weights }];
  });
  const textured = objects.flatMap(meshesOf).flatMap((mesh) => mesh.material).filter((material) => material.map);
  const textures = textured.map(({ name, map }) => [name, [...map.repeat.toArray(), ...map.offset.toArray()]]);
  return { nodes: Object.fromEntries(each), textures: Object.fromEntries(textures) };
}

function play() {
  // three-vrm measures a joint against where its child was a step ago, so movement stretches it. The specification's
  // length is constant, which it is here too once the child is brought up to date.
  for (const joint of vrm.springBoneManager?.joints ?? []) {
    const update = joint.update.bind(joint);
    joint.update = (delta) => {
      joint.child?.updateWorldMatrix(true, false);
      update(delta);
    };
  }
  return frames.map((frame, index) => {
    pose(frame);
    for (let step = 0; step < (index === 0 ? SETTLING_STEPS : 1); step++) vrm.springBoneManager?.update(STEP_S);
    return shown();
  });
}

/** The mean over the frames of each one's fastest time in many rounds, the first of which warm the compiler up. */
function time() {
  const fastest = frames.map(() => Infinity);
  for (let round = 0; round < 40; round++) {
    frames.forEach((frame, index) => {
      pose(frame);
      const start = process.hrtime.bigint();
      vrm.springBoneManager?.update(STEP_S);
      fastest[index] = Math.min(fastest[index], Number(process.hrtime.bigint() - start) / 1000);
    });
  }
  return fastest.reduce((sum, microseconds) => sum + microseconds) / frames.length;
}

pose(frames[0]);
vrm.springBoneManager?.reset();
console.log(JSON.stringify(flag === "--time" ? time() : play()));
