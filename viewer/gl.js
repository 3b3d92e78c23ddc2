// Programs and buffers, with less ceremony.

/** The inputs of all programs, by their locations. */
const ATTRIBUTES = ["position", "normal", "value", "start", "end", "paint"];

export class Program {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{vertex: string, fragment: string}} sources
   */
  constructor(gl, { vertex, fragment }) {
    this.gl = gl;
    this.program = gl.createProgram();
    const logs = [vertex, fragment].map((source, at) => {
      const type = at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER;
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return () => gl.getShaderInfoLog(shader);
    });
    ATTRIBUTES.forEach((name, at) => gl.bindAttribLocation(this.program, at, name));
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(logs.map((log) => log()).join("") + gl.getProgramInfoLog(this.program));
    }
    /** @type {Map<string, WebGLUniformLocation | null>} */
    this.locations = new Map();
  }

  /**
   * Selects it, and sets some of its uniforms. The others keep their values.
   * @param {Record<string, number | number[] | Float32Array>} uniforms Floats, vectors, matrices.
   */
  use(uniforms) {
    const { gl, locations } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!locations.has(name)) locations.set(name, gl.getUniformLocation(this.program, name));
      const location = locations.get(name) ?? null;
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else if (value.length === 4) gl.uniform4fv(location, value);
      else gl.uniformMatrix4fv(location, false, value);
    }
  }
}

/** Vertices on the GPU, and named lists of their indices. */
export class Mesh {
  /** @type {Map<string, {buffer: WebGLBuffer, count: number}>} */
  #buffers = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.array = gl.createVertexArray();
  }

  /**
   * Replaces attributes and lists. Those of instances have four numbers each, and the others three.
   * @param {Record<string, Float32Array | Uint32Array | undefined>} arrays
   */
  set(arrays) {
    const { gl } = this;
    gl.bindVertexArray(this.array);
    for (const [name, data] of Object.entries(arrays)) {
      const location = ATTRIBUTES.indexOf(name);
      if (!data) {
        gl.disableVertexAttribArray(location);
        continue;
      }
      const buffer = this.#buffers.get(name)?.buffer ?? gl.createBuffer();
      this.#buffers.set(name, { buffer, count: data.length });
      const target = location < 0 ? gl.ELEMENT_ARRAY_BUFFER : gl.ARRAY_BUFFER;
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, gl.DYNAMIC_DRAW);
      if (location < 0) continue;
      const isOfInstance = location >= ATTRIBUTES.indexOf("start");
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, isOfInstance ? 4 : 3, gl.FLOAT, false, 0, 0);
      gl.vertexAttribDivisor(location, Number(isOfInstance));
    }
    return this;
  }

  /**
   * @param {string} list
   * @param {number} [mode]
   */
  draw(list, mode = this.gl.TRIANGLES, instances = 1) {
    const { gl } = this;
    const own = this.#buffers.get(list);
    if (!own?.count || !instances) return;
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, own.buffer);
    gl.drawElementsInstanced(mode, own.count, gl.UNSIGNED_INT, 0, instances);
  }

  delete() {
    this.#buffers.forEach(({ buffer }) => this.gl.deleteBuffer(buffer));
    this.gl.deleteVertexArray(this.array);
  }
}

/** The depths that the light sees. */
export class ShadowMap {
  static SIZE = 1024;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    const { TEXTURE_2D: flat } = gl;
    const texture = gl.createTexture();
    gl.bindTexture(flat, texture);
    gl.texStorage2D(flat, 1, gl.DEPTH_COMPONENT16, ShadowMap.SIZE, ShadowMap.SIZE);
    gl.texParameteri(flat, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(flat, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(flat, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(flat, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    this.framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, flat, texture, 0);
  }

  /** @param {() => void} draw What casts shadows. */
  fill(draw) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.viewport(0, 0, ShadowMap.SIZE, ShadowMap.SIZE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    draw();
  }
}
