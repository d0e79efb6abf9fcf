// Loads a mesh with no post-processing, which is assimp at its fastest.

#include <cstdio>

#include <assimp/Importer.hpp>
#include <assimp/scene.h>

int main(int argc, char** argv) {
  Assimp::Importer importer;
  // Take ownership of the scene and leak it, so that freeing it is not timed.
  const aiScene* scene = argc == 2 && importer.ReadFile(argv[1], 0) ? importer.GetOrphanedScene() : nullptr;
  if (!scene) return 2;
  std::printf("%u faces\n", scene->mMeshes[0]->mNumFaces);
}
