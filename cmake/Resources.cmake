# The schemas, ready protocols, shaders and report templates are compiled into the program, which needs no data files.
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     protocols/*.json analysis/*.mustache analysis/*.css experiment/*.sql stimuli/*.glsl)
set(entries "")
foreach(resource IN LISTS resources)
  file(READ ${resource} text)
  string(APPEND entries "{\"${resource}\", R\"resource(${text})resource\"},\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${resources})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/resources.inc CONTENT "@entries@" @ONLY)
