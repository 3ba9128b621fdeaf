add_library(wgemm_recording STATIC EXCLUDE_FROM_ALL contest.cpp recording.cpp)
wgemm_configure(wgemm_recording)
target_include_directories(wgemm_recording INTERFACE .)
target_link_libraries(wgemm_recording PUBLIC wgemm::core)

add_executable(fit_cost_model EXCLUDE_FROM_ALL fit.cpp least_squares.cpp)
wgemm_configure(fit_cost_model)
target_link_libraries(fit_cost_model PRIVATE wgemm_recording)
