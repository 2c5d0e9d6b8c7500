//! fields `scope` and `settings` of struct `Validated` are private

use kernel_knobs_properties::{Scope, Valid, Validated, catalogue::*};

fn main() {
    let kernel = <IpInterfaceCsr as Valid>::LIST;
    println!("{}", Validated { scope: Scope::Loop, ..kernel });
}
