import { mounting } from "../stage/player";
import { RailScene } from "./scene";

export const mount = mounting(RailScene);
