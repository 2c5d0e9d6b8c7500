//! Buffers that stay on a device between launches.

use std::any::Any;

use super::Driver;
use crate::Error;
use crate::language::Number;

/// Bytes in the memory of a device. Its driver recognises its own by downcasting.
pub trait DeviceMemory: Any + Send + Sync {
    /// How many there are.
    fn byte_count(&self) -> usize;

    /// Copies all of them to `bytes`, which has their length.
    fn read(&self, bytes: &mut [u8]) -> Result<(), Error>;

    /// Replaces all of them by `bytes`, which has their length.
    fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;
}

/// Elements that stay on a device between launches. A launch takes it where it takes a slice.
pub struct Buffer<T>(pub(super) Contents<T>);

pub(super) enum Contents<T> {
    Host(Vec<T>),
    Device(Box<dyn DeviceMemory>),
}

impl<T: Number> Buffer<T> {
    /// A copy of `elements` on the device of `driver`, or on the host if there is none.
    pub fn new(driver: Option<&dyn Driver>, elements: &[T]) -> Result<Self, Error> {
        Ok(Self(match driver {
            Some(driver) => Contents::Device(driver.allocate(bytemuck::cast_slice(elements))?),
            None => Contents::Host(elements.to_vec()),
        }))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        match &self.0 {
            Contents::Host(elements) => elements.len(),
            Contents::Device(memory) => memory.byte_count() / size_of::<T>(),
        }
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        match &self.0 {
            Contents::Host(elements) => Ok(elements.clone()),
            Contents::Device(memory) => {
                let mut elements = vec![T::default(); self.len()];
                memory.read(bytemuck::cast_slice_mut(&mut elements))?;
                Ok(elements)
            }
        }
    }

    /// Replaces the elements by as many others.
    pub fn write(&mut self, elements: &[T]) -> Result<(), Error> {
        let (given, length) = (elements.len(), self.len());
        match &mut self.0 {
            _ if given != length => {
                Err(Error::Device(format!("cannot write {given} elements to a buffer of {length}")))
            }
            Contents::Host(own) => {
                own.copy_from_slice(elements);
                Ok(())
            }
            Contents::Device(memory) => memory.write(bytemuck::cast_slice(elements)),
        }
    }
}
