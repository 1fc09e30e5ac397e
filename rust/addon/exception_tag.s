# The tag that a panic is thrown with on the web. A library imports it from the main module, unless
# it has one itself, and Godot's main module has none.
.globl __cpp_exception
.hidden __cpp_exception
.tagtype __cpp_exception i32
__cpp_exception:
