add_executable(host_cost EXCLUDE_FROM_ALL host_cost.cpp)
wgemm_configure(host_cost)
target_link_libraries(host_cost PRIVATE wgemm::wgemm)
