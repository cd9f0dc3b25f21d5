plait_layer(plait_rma USES plait_collectives)
