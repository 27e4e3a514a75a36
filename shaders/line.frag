// Premultiplied.
uniform vec4 colour;

// The quad is twice the line's width, and fades to its edges.
noperspective in float across;

out vec4 pixel;

void main() { pixel = colour * max(1 - abs(across), 0); }
