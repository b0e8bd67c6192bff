// Plays a VRMA with pixiv's three-vrm, on a VRM humanoid with the file's own rest pose, and prints each frame's
// joints as JSON: node three_vrm.js FILE FPS
import { readFileSync } from "node:fs";
import { VRMHumanoid } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [file, fps] = [process.argv[2], Number(process.argv[3])];
const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
const { scene, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
const [animation] = userData.vrmAnimations;

const bones = [...animation.humanoidTracks.rotation.keys()].map((name) => [name, scene.getObjectByName(name)]);
const humanoid = new VRMHumanoid(Object.fromEntries(bones.map(([name, node]) => [name, { node }])));
scene.add(humanoid.normalizedHumanBonesRoot);
const mixer = new AnimationMixer(scene);
const avatar = /** @type {import("@pixiv/three-vrm").VRM} */ ({ humanoid, meta: { metaVersion: "1" } });
const action = mixer.clipAction(createVRMAnimationClip(animation, avatar));
action.setLoop(LoopOnce, 1).play().clampWhenFinished = true;

const frames = [];
for (let frame = 0; frame <= Math.round(animation.duration * fps); frame++) {
  mixer.update(frame === 0 ? 0 : 1 / fps);
  humanoid.update();
  frames.push(Object.fromEntries(bones.map(([name, node]) => [name, node.getWorldPosition(new Vector3()).toArray()])));
}
console.log(JSON.stringify(frames));
