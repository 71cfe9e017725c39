import type { GeoJSON, GeoJsonProperties, Position } from "geojson";
import type { Spot } from "./math";

const METRES_PER_DEGREE = 111_195;

export type Projection = (position: Position) => Spot;

/** From longitude and latitude to metres about `origin`, with x along a compass bearing. */
export function projection([lon0 = 0, lat0 = 0]: Position, bearing = 90): Projection {
  const [sin, cos] = [Math.sin((bearing * Math.PI) / 180), Math.cos((bearing * Math.PI) / 180)];
  return ([lon = 0, lat = 0]) => {
    const east = (lon - lon0) * METRES_PER_DEGREE * Math.cos((lat0 * Math.PI) / 180);
    const north = (lat - lat0) * METRES_PER_DEGREE;
    return { x: east * sin + north * cos, z: east * cos - north * sin };
  };
}

export interface Outlines {
  lines: { positions: Position[]; properties: GeoJsonProperties }[];
  /** Each is an outer ring and then its holes. */
  polygons: Position[][][];
  points: { position: Position; properties: GeoJsonProperties }[];
}

/** Everything in a map, by shape, however deeply it is nested. */
export function outlines(map: GeoJSON | null | undefined): Outlines {
  const found: Outlines = { lines: [], polygons: [], points: [] };
  const visit = (item: GeoJSON | null | undefined, properties: GeoJsonProperties): void => {
    switch (item?.type) {
      case "FeatureCollection":
        for (const feature of item.features) visit(feature, null);
        break;
      case "Feature":
        visit(item.geometry, item.properties);
        break;
      case "GeometryCollection":
        for (const geometry of item.geometries) visit(geometry, properties);
        break;
      case "Point":
        found.points.push({ position: item.coordinates, properties });
        break;
      case "LineString":
      case "MultiLineString":
        for (const positions of item.type === "LineString" ? [item.coordinates] : item.coordinates)
          if (positions.length > 1) found.lines.push({ positions, properties });
        break;
      case "Polygon":
      case "MultiPolygon":
        for (const rings of item.type === "Polygon" ? [item.coordinates] : item.coordinates)
          if (rings.length > 0) found.polygons.push(rings);
    }
  };
  visit(map, null);
  return found;
}
