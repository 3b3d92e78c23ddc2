// The programs. Colours leave them multiplied by their alpha.

import { VIRIDIS } from "./colors.js";

/** Lights that turn with the camera: they keep a colour near that of the legend from every side. */
const LIGHT = `
uniform vec3 eye, key, fill;
vec3 lit(vec3 color, vec3 normal, vec3 place) {
  vec3 view = normalize(eye - place);
  float diffuse = 0.34 + 0.09 * normal.z + 0.62 * max(dot(normal, key), 0.0)
    + 0.16 * max(dot(normal, fill), 0.0);
  float gloss = 0.05 * pow(max(dot(normal, normalize(key + view)), 0.0), 48.0);
  float rim = 0.025 * pow(1.0 - abs(dot(normal, view)), 3.0);
  return sqrt(color * color * diffuse + gloss + rim);
}`;

/** Triangles and lines, in world coordinates. */
export const SHEET = {
  vertex: `
    uniform mat4 view;
    in vec3 position, normal, value;
    out vec3 place, facing;
    centroid out vec3 amount;
    void main() {
      place = position;
      facing = normal;
      amount = value;
      gl_Position = view * vec4(position, 1.0);
      gl_PointSize = 4.0;
    }`,
  fragment: `${LIGHT}
    const vec3 MAP[] = vec3[](${VIRIDIS.map((own) => `vec3(${own.map((x) => x.toFixed(3))})`)});
    // With top at 0, paint is the colour. With cap, the face is flat and has that normal.
    uniform vec4 paint, plane;
    uniform vec3 cap;
    uniform float top, decades, isZeroBlank, isLit;
    in vec3 place, facing;
    centroid in vec3 amount;
    out vec4 result;
    void main() {
      if (dot(plane.xyz, place) > plane.w) discard;
      vec3 color = paint.rgb;
      if (top > 0.0 && (isZeroBlank == 0.0 || amount.x > 0.0)) {
        float share = length(amount / top);
        if (decades > 0.0) share = 1.0 + log(share + 1e-20) / log(10.0) / decades;
        float at = clamp(share, 0.0, 0.9999) * ${VIRIDIS.length - 1}.0;
        color = mix(MAP[int(at)], MAP[int(at) + 1], fract(at));
        // A line is light on the dark end of the map, and dark on the rest.
        if (isLit == 0.0) color = mix(vec3(0.62, 0.58, 0.74), paint.rgb, smoothstep(0.1, 0.3, share));
      }
      if (cap != vec3(0.0)) {
        bool isHatched = top == 0.0 && mod(gl_FragCoord.x + gl_FragCoord.y, 9.0) < 1.5;
        color = mix(color, lit(color, cap, place), 0.4) * (isHatched ? 0.72 : 1.0);
      } else if (isLit > 0.0) {
        color = lit(color, normalize(gl_FrontFacing ? facing : -facing), place);
      }
      result = vec4(color, 1.0) * paint.a;
    }`,
};

/** Instances of a shape round the z axis, from start to end, or round start if those are one. */
export const GLYPH = {
  vertex: `
    uniform mat4 view;
    in vec3 position, normal;
    in vec4 start, end, paint;
    out vec3 place, facing;
    flat out vec4 color;
    void main() {
      vec3 along = end.xyz == start.xyz ? vec3(0.0, 0.0, start.w) : end.xyz - start.xyz;
      vec3 z = normalize(along);
      vec3 x = normalize(cross(abs(z.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), z));
      vec3 y = cross(z, x);
      place = start.xyz + mat3(x * start.w, y * start.w, along) * position;
      facing = mat3(x, y, z) * normal;
      color = paint;
      gl_Position = view * vec4(place, 1.0);
    }`,
  fragment: `${LIGHT}
    uniform vec4 plane;
    in vec3 place, facing;
    flat in vec4 color;
    out vec4 result;
    void main() {
      if (dot(plane.xyz, place) > plane.w) discard;
      vec3 normal = gl_FrontFacing ? normalize(facing) : plane.xyz;
      result = vec4(lit(color.rgb, normal, place), 1.0) * color.a;
    }`,
};

/** A plane: ruled in its own axes, so that it is seen to move; shadowed; fading with distance. */
export const FLOOR = {
  vertex: `
    uniform mat4 view, sun;
    uniform vec3 center, across, along, origin;
    uniform float reach, spacing;
    in vec3 position;
    out vec2 away, ruling;
    out vec3 shade;
    void main() {
      vec3 place = center + reach * (position.x * across + position.y * along);
      away = position.xy;
      ruling = vec2(dot(place - origin, across), dot(place - origin, along)) / spacing;
      shade = (sun * vec4(place, 1.0)).xyz * 0.5 + 0.5;
      gl_Position = view * vec4(place, 1.0);
    }`,
  fragment: `
    uniform highp sampler2DShadow depths;
    in vec2 away, ruling;
    in vec3 shade;
    out vec4 result;
    float line(vec2 at) {
      vec2 width = fwidth(at);
      vec2 near = (1.0 - min(abs(fract(at + 0.5) - 0.5) / width, 1.0)) * max(1.0 - 5.0 * width, 0.0);
      return max(near.x, near.y);
    }
    void main() {
      float shadow = 0.0;
      if (all(lessThan(abs(shade.xy - 0.5), vec2(0.5)))) {
        for (int tap = 0; tap < 12; tap++) {
          float angle = 2.4 * float(tap);
          vec2 aside = 0.0022 * sqrt(float(tap) + 0.5) * vec2(cos(angle), sin(angle));
          shadow += (1.0 - textureLod(depths, vec3(shade.xy + aside, min(shade.z, 0.999)), 0.0)) / 12.0;
        }
      }
      vec3 color = vec3(0.85, 0.865, 0.885) * (1.0 - 0.08 * line(ruling) - 0.08 * line(ruling / 5.0));
      color *= 1.0 - shadow * vec3(0.25, 0.235, 0.21);
      result = vec4(color, 1.0) * (1.0 - smoothstep(0.35, 1.0, length(away)));
    }`,
};
