jrjc_layer(native)
