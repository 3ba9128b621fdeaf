# shellcheck shell=bash
# Chooses the Vulkan drivers that WebGPU can see. Sourced by ./run.

: "${root:?}" "${envs:?}"

lavapipe=$envs/native/share/vulkan/icd.d/lvp_icd.x86_64.json

# Only the loader goes on the library path: the rest of the environment would hide the libraries
# that a GPU's driver was built with.
use_vulkan_loader() {
  local folder=$root/.cache/vulkan
  mkdir -p "$folder"
  [[ -e $folder/libvulkan.so.1 ]] || ln -sf ../env/native/lib/libvulkan.so.1 "$folder/"
  export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # Without this folder, Mesa complains on standard error.
  export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$folder}
  export MESA_SHADER_CACHE_DIR=${MESA_SHADER_CACHE_DIR:-$root/.cache/mesa}
}

# Beside the machine's own drivers. wgemm prefers any real GPU to it.
offer_lavapipe() {
  use_vulkan_loader
  export VK_ADD_DRIVER_FILES=$lavapipe${VK_ADD_DRIVER_FILES:+:$VK_ADD_DRIVER_FILES}
  # Subgroups of 8, the only size at which its subgroup matrices work.
  export LP_NATIVE_VECTOR_WIDTH=${LP_NATIVE_VECTOR_WIDTH:-256}
}

force_lavapipe() {
  offer_lavapipe
  export VK_DRIVER_FILES=$lavapipe
}
