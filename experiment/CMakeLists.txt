add_library(meshjury_experiment STATIC)
meshjury_add_sources(meshjury_experiment OPTIMISE 1 DIRECTORIES . SEPARATE protocol)
target_include_directories(meshjury_experiment SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
target_link_libraries(meshjury_experiment
  PUBLIC meshjury_stimuli meshjury_statistics
  PRIVATE SQLite3::SQLite3 TBB::tbb Threads::Threads)
