#pragma once

// glad declares GL, so GLFW must not.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
