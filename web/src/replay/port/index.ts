import { mounting } from "../stage/player";
import { PortScene } from "./scene";

export const mount = mounting(PortScene);
