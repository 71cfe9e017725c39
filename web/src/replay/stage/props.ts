import { Group, type Object3D } from "three";
import { discard } from "./materials";

/** Models that come and go. Each is built when first needed, and shown only in the frames that ask for it. */
export class Props<Key, Prop extends { root: Object3D }> {
  readonly root = new Group();
  private readonly made = new Map<Key, Prop>();

  hideAll(): void {
    for (const child of this.root.children) child.visible = false;
  }

  show(key: Key, build: () => Prop): Prop {
    const prop = this.made.get(key) ?? build();
    if (!this.made.has(key)) this.root.add(prop.root);
    this.made.set(key, prop);
    prop.root.visible = true;
    return prop;
  }

  clear(): void {
    for (const { root } of this.made.values()) discard(root);
    this.made.clear();
  }
}
