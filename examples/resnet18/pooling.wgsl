// ResNet-18's two pools, on NHWC images. The program declares `Quad`: four channels, f32 or f16.
// Workgroups run over one image along x, and over the batch along y.

@group(0) @binding(0) var<storage, read> input: array<Quad>;
@group(0) @binding(1) var<storage, read_write> output: array<Quad>;

// 112x112x64 to 56x56x64: 3x3 windows, stride 2, pads of 1.
@compute @workgroup_size(64)
fn max_pool(@builtin(global_invocation_id) id: vec3u) {
  let corner = 2 * vec2i(vec2u(id.x / 16u / 56u, id.x / 16u % 56u)) - 1;
  var most = Quad();  // The input has been through a ReLU.
  for (var tap = 0; tap < 9; tap++) {
    // Repeating the edge gives the same maximum as padding it.
    let at = vec2u(max(corner + vec2i(tap / 3, tap % 3), vec2i()));
    most = max(most, input[((id.y * 112u + at.x) * 112u + at.y) * 16u + id.x % 16u]);
  }
  output[id.y * 56u * 56u * 16u + id.x] = most;
}

// 7x7x512 to 512.
@compute @workgroup_size(64)
fn average_pool(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec4f();
  for (var pixel = 0u; pixel < 49u; pixel++) {
    sum += vec4f(input[(id.y * 49u + pixel) * 128u + id.x]);
  }
  output[id.y * 128u + id.x] = Quad(sum / 49.0);
}
