#include "cli/commands.hpp"

int main(int argc, char** argv) { return inkvis::run_command_line(argc, argv); }
