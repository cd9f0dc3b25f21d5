# What release 0.1.0 (commit aedd804) promised. include/ and transport/ are copies of its files, and symbols/
# lists what its libraries exported. None of them may change.
plait_script_test(released_symbols symbols_test.sh)
plait_script_test(released_plugin plugin_test.sh)
plait_script_test(released_options options_test.sh)
plait_script_test(released_settings settings_test.sh)
