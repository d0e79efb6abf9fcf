#include <cstdio>

#include <tiny_obj_loader.h>

int main(int argc, char** argv) {
  tinyobj::ObjReader reader;
  if (argc != 2 || !reader.ParseFromFile(argv[1])) return 2;
  std::printf("%zu faces\n", reader.GetShapes()[0].mesh.num_face_vertices.size());
}
