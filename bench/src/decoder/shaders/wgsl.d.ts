// The build loads these as text.
declare module "*.wgsl" {
  const source: string;
  export default source;
}
