# Installs the program, and describes its Debian package.
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/data/packaging)
install(TARGETS inkvis COMPONENT program)
install(FILES ${packaging}/inkvis.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT program)
install(FILES ${packaging}/inkvis.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT program)
install(FILES ${packaging}/inkvis.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${packaging}/inkvis.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME inkvis
        COMPONENT program)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The inkvis authors")
set(CPACK_PACKAGE_DESCRIPTION "Opens scientific and medical volumes, and extracts, renders and measures their isosurfaces.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenGL's loaders open these at run time, so the scan of linked libraries misses them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1, libglx0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
include(CPack)
